"""Common first names, which word frequencies cannot tell from ordinary words. Rare ones need no list."""

# In lower case, and without accents.
_NAMES = """
aaron abdul adam adrian agnes ahmad ahmed aisha akira alain alan albert alberto alejandro alessandro alex alexander
alexandra alexandre alexei alexey alfred ali alice alicia alison allan allen amanda amir amit amy ana anders andre
andrea andreas andrei andrew andrey andy angela anil anita anja ann anna anne annie anthony antoine anton antonio
arthur arun ashley axel barbara barry bart becky ben benjamin bernard bernd bert beth betty billy birgit bjorn bobby
boris brad bradley brandon brenda brendan brent brett brian bruce bruno bryan caleb cameron carl carla carlo carlos
carmen caroline carolyn catherine cathy charles charlie charlotte cheryl chloe chris christian christina christine
christoph christophe christopher cindy claire clara claude claudia claudio clive colin connor craig cristina curtis
cynthia damian damien dan dana daniel daniela danielle danny darren dave david debbie deborah deepak denis denise
dennis derek diana diane diego dieter dirk dmitri dmitry dominic donald donna doris dorothy doug douglas duncan dylan
ed eddie edgar eduardo edward edwin elaine elena elizabeth ellen emil emily emma enrique eric erica erik erin ernst
ethan eugene eva evan fabian fabio farid fatima felipe felix fernando fiona florian francesco francis francisco
francois franz fred frederic fritz gabriel gareth gary gavin geoff geoffrey georg george gerald gerard gerhard giovanni
giuseppe glenn gordon graham greg gregory greta guido guillaume gustavo hannah hans harald harold harry hassan heinz
helen helena helmut henri henrik henry hiro hiroshi holger howard hugh hugo ian ibrahim igor ines ingrid irene irina
isaac isabel isabelle ivan jackie jacob jacques jake james jamie jane janet janice jared jason javier jean jeff jeffrey
jen jennifer jenny jens jeremy jerome jerry jess jesse jessica jill jim jimmy joachim joan joanna joao joe joel johan
johann johannes john johnny jon jonas jonathan jorg jorge jose josef joseph josh joshua joyce juan judith judy julia
julian julie julien jurgen justin kai karen karin karl kate katherine kathleen kathy katie keith kelly ken kenneth
kenny kevin kim klaus kristen kumar kurt kyle larry lars laura lauren laurent lawrence lee leo leon leonard leslie liam
linda lisa liz lloyd lorenzo lori louis louise luc luca lucas lucia lucy luigi luis lukas luke lynn malcolm manfred
manuel marc marcel marco marcos marcus margaret maria marie marina mario marion markus marta martha martin mary massimo
mathias matteo matthew matthias maurice megan melanie melissa michael michal michel michele michelle miguel mikhail
mohamed mohammed molly monica monika muhammad nancy naomi natalia natalie natasha nathan neil nicholas nico nicola
nicolas nicole nigel nikolai nina noah norman olaf oleg olga oliver olivia olivier omar oscar otto owen pablo pam
pamela paolo patricia patrick paul paula paulo pavel pedro pete peter petra phil philip philipp philippe phillip pierre
piotr priya rachel rafael rahul rainer raj rajesh ralf ralph ramon ravi raymond rebecca rene ricardo richard rick ricky
robert roberto robin rodney roger roland rolf ron ronald ross roy russ russell ruth ryan sabine sally sam samantha
samuel sandra sanjay sara sarah scott sean sebastian sergei sergey sergio seth shane shannon sharon shawn sheila
shirley silvia simon simone sofia sophie stan stanley stefan stefano stephan stephanie stephen steve steven stuart
susan susanne suzanne sven sylvia takashi tanya tara ted teresa terry thierry thomas tim timothy tina tobias toby todd
tom tomas tommy tony tracy travis trevor tyler ulrich ursula uwe valerie vanessa vera veronica vicky victor vijay
viktor vincent vladimir walter wayne wendy werner william wolfgang xavier yuri yves zach zoe александр алексеи
анастасия андреи анна антон владимир виктор дима дмитрии евгении екатерина елена иван игорь ирина максим мария михаил
наталья николаи олег ольга павел саша светлана сергеи татьяна юлия юрии
"""
_ALSO_WORDS = """
al amber april art bill bob carol chad chuck cliff daisy dale dawn dean dick don drew faith frank gene grace grant guy
heather holly hope ivy jack jan jay joy june lance lily mark matt max may mike miles nick pat penny randy ray rich rob
rose ruby sandy sue will
"""

FIRST_NAMES = frozenset(_NAMES.split())
NAMES_OR_WORDS = frozenset(_ALSO_WORDS.split())  # only a capital tells which
GIVEN_NAMES = FIRST_NAMES | NAMES_OR_WORDS
